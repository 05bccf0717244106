"""Routes, the event stream and the guards."""
