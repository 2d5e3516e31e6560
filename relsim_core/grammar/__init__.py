"""A latent-variable PCFG: treebank reading, split-merge training and parsing."""
