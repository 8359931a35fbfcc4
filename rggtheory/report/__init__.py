"""Results for people: as plain text with the answer first, as LaTeX, and as figures. Nothing here runs a job."""
