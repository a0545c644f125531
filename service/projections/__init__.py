"""Pure folds of public events, and the shapes in which clients read them."""
