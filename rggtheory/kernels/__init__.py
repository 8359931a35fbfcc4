"""From text, a sympy expression or a callable to a `Kernel`, and everything about its shape."""
