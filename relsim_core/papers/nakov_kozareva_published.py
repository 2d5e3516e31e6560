"""Nakov and Kozareva's published figures on SemEval-2007."""

# Table 4: accuracy of the baseline, and with both, hypernyms only, co-hyponyms only.
TABLE_4 = {
    "cosine-frequency": (62.2, 67.8, 68.3, 68.4),
    "cosine-tfidf": (59.4, 69.3, 68.6, 70.3),
    "cosine-tfidf-smoothed": (63.9, 70.1, 67.8, 69.3),
    "dice-frequency": (62.5, 68.9, 68.1, 67.0),
    "dice-tfidf": (51.8, 71.3, 67.4, 66.8),
    "dice-tfidf-smoothed": (68.1, 69.5, 68.7, 69.3),
    "lin": (66.2, 68.0, 68.2, 66.7),
}

# Table 5: accuracy of the baseline and of the combined system, and its five weights.
TABLE_5 = {
    "Cause-Effect": {
        "cosine-frequency": (66.3, 65.0, "1,0,0,0.1,0.9"),
        "cosine-tfidf": (62.5, 70.0, "0.5,0,0.5,0.4,0.6"),
        "cosine-tfidf-smoothed": (67.5, 68.8, "0.6,0,0.4,0.4,0.6"),
        "dice-frequency": (63.7, 65.0, "0.6,0.1,0.3,0.1,0.9"),
        "dice-tfidf": (68.8, 68.8, "0.9,0,0.1,0.1,0.9"),
        "dice-tfidf-smoothed": (71.3, 70.0, "0.6,0,0.4,0.3,0.7"),
        "lin": (68.8, 66.3, "0,0,1,0,1"),
    },
    "Instrument-Agency": {
        "cosine-frequency": (67.9, 71.8, "0,0.4,0.6,0.5,0.5"),
        "cosine-tfidf": (62.8, 70.5, "0,0.1,0.9,1,0"),
        "cosine-tfidf-smoothed": (73.1, 70.5, "0.1,0.1,0.8,0,1"),
        "dice-frequency": (67.9, 66.7, "0.2,0.1,0.7,0.6,0.4"),
        "dice-tfidf": (56.4, 69.2, "0,0.4,0.6,1,0"),
        "dice-tfidf-smoothed": (61.5, 65.4, "0.1,0.2,0.7,0.1,0.9"),
        "lin": (61.5, 55.1, "0.1,0,0.9,0,1"),
    },
    "Product-Producer": {
        "cosine-frequency": (58.1, 65.6, "0.2,0.7,0.1,0.5,0.5"),
        "cosine-tfidf": (57.0, 72.0, "0.3,0,0.7,0.4,0.6"),
        "cosine-tfidf-smoothed": (60.2, 71.0, "0.1,0.2,0.7,0.1,0.9"),
        "dice-frequency": (62.4, 66.7, "0.7,0.1,0.2,0,1"),
        "dice-tfidf": (58.1, 73.1, "0.5,0.1,0.4,0.3,0.7"),
        "dice-tfidf-smoothed": (68.8, 72.0, "0.2,0.1,0.7,0.8,0.2"),
        "lin": (74.2, 74.2, "0.2,0.2,0.6,0.2,0.8"),
    },
    "Origin-Entity": {
        "cosine-frequency": (56.8, 72.8, "0.5,0.5,0,0.3,0.7"),
        "cosine-tfidf": (55.6, 70.4, "0.3,0.2,0.5,0.2,0.8"),
        "cosine-tfidf-smoothed": (66.7, 71.6, "0.2,0,0.8,0,1"),
        "dice-frequency": (58.0, 74.1, "0.5,0.5,0,0.1,0.9"),
        "dice-tfidf": (50.6, 77.8, "0.5,0.5,0,0.1,0.9"),
        "dice-tfidf-smoothed": (69.1, 71.6, "0.3,0.2,0.5,0.1,0.9"),
        "lin": (60.5, 69.1, "0.5,0.4,0.1,0.2,0.8"),
    },
    "Theme-Tool": {
        "cosine-frequency": (54.9, 69.0, "0.1,0.9,0,0.2,0.8"),
        "cosine-tfidf": (47.9, 69.0, "0,1,0,0.3,0.7"),
        "cosine-tfidf-smoothed": (56.3, 74.7, "0.1,0.9,0,0.4,0.6"),
        "dice-frequency": (57.7, 64.8, "0.2,0.8,0,0.3,0.7"),
        "dice-tfidf": (42.3, 66.2, "0,0.8,0.2,0.4,0.6"),
        "dice-tfidf-smoothed": (62.0, 71.8, "0,1,0,0.3,0.7"),
        "lin": (54.9, 67.6, "0.1,0.9,0,0.1,0.9"),
    },
    "Part-Whole": {
        "cosine-frequency": (72.2, 63.9, "0.8,0,0.2,0.8,0.2"),
        "cosine-tfidf": (70.8, 68.1, "0.6,0,0.4,0.9,0.1"),
        "cosine-tfidf-smoothed": (62.5, 68.1, "0.5,0,0.5,0.3,0.7"),
        "dice-frequency": (70.8, 80.6, "0.5,0,0.5,0.3,0.7"),
        "dice-tfidf": (40.3, 80.6, "0.7,0,0.3,0.7,0.3"),
        "dice-tfidf-smoothed": (75.0, 75.0, "0,0,1,0,1"),
        "lin": (69.4, 72.2, "0.2,0,0.8,0.9,0.1"),
    },
    "Content-Container": {
        "cosine-frequency": (59.5, 66.2, "0.8,0.1,0.1,0.5,0.5"),
        "cosine-tfidf": (59.5, 64.9, "0,0,1,0,1"),
        "cosine-tfidf-smoothed": (60.8, 66.2, "0,0.1,0.9,0,1"),
        "dice-frequency": (56.8, 64.9, "0.3,0,0.7,0.4,0.6"),
        "dice-tfidf": (45.9, 63.5, "0.5,0.2,0.3,0.7,0.3"),
        "dice-tfidf-smoothed": (68.9, 60.8, "0.6,0,0.4,1,0"),
        "lin": (74.3, 71.6, "0.5,0.1,0.4,0.7,0.3"),
    },
}
