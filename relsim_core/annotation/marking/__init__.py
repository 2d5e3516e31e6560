"""Mark mentions and relations in documents, with a model that marks ahead."""
