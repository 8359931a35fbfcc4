"""Points from N(0, I/d). A point is a radius times a point of the sphere, on whose routes this space stands."""
