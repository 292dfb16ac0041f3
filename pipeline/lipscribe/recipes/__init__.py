"""One folder for each trainable model. `recipe.py` says what a folder holds."""
