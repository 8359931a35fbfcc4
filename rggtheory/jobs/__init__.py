"""One module a public function: it reads the arguments, asks the layers below, and returns a frozen result."""
