"""Wire messages in, changes out, and replies. The only place that knows A2UI versions."""
