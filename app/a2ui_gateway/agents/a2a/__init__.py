"""The A2A client: versions 0.3 and 1.0, over JSON-RPC and HTTP+JSON."""
