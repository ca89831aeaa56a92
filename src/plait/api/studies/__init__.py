"""The studies of syntax on a treebank."""
