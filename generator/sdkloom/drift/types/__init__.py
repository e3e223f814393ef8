"""Two versions of a type, one step at a time; `choices` is the way in."""
