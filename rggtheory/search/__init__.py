"""The one search for the largest d, or the least n, at which a criterion holds; and the enclosures that it rests on."""
