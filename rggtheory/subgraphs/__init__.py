"""Small multigraphs: their names, isomorphism classes, and series and parallel parts."""
