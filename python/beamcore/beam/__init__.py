"""The beam search for signed classifiers."""
