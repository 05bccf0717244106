"""Components, data, bindings, functions and checks. No I/O."""
