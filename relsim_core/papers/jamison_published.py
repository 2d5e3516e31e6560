"""Jamison's published figures on SemEval-2010."""

# Table 3: precision, recall and F1, each without and with cluster IDs.
TABLE_3 = {
    "Cause-Effect": {"P": (79.43, 82.62), "R": (76.52, 76.83), "F1": (77.95, 79.62)},
    "Component-Whole": {"P": (56.58, 61.86), "R": (55.13, 57.69), "F1": (55.84, 59.7)},
    "Content-Container": {"P": (74.37, 77.04), "R": (77.08, 78.65), "F1": (75.7, 77.84)},
    "Entity-Destination": {"P": (73.3, 72.6), "R": (88.36, 88.01), "F1": (80.12, 79.57)},
    "Entity-Origin": {"P": (67.42, 66.67), "R": (69.77, 69.77), "F1": (68.57, 68.18)},
    "Instrument-Agency": {"P": (55.73, 56.3), "R": (46.79, 48.72), "F1": (50.87, 52.23)},
    "Member-Collection": {"P": (68.4, 67.57), "R": (73.39, 75.11), "F1": (70.81, 71.14)},
    "Message-Topic": {"P": (65.95, 70.47), "R": (46.74, 52.11), "F1": (54.71, 59.91)},
    "Product-Producer": {"P": (58.19, 62.5), "R": (44.59, 41.13), "F1": (50.49, 49.61)},
    "Other": {"P": (30.97, 28.65), "R": (36.56, 35.46), "F1": (33.54, 31.69)},
    "Macro-average": {"P": (66.6, 68.62), "R": (64.26, 65.33), "F1": (65.01, 66.42)},
}

# Table 4: tag features above the line without IDs, then tag and ID features with them.
TABLE_4 = {
    "Cause-Effect": (5, 0, 6),
    "Component-Whole": (4, 1, 6),
    "Content-Container": (4, 0, 7),
    "Entity-Destination": (4, 0, 4),
    "Entity-Origin": (2, 1, 6),
    "Instrument-Agency": (7, 0, 6),
    "Member-Collection": (3, 0, 2),
    "Message-Topic": (3, 0, 6),
    "Product-Producer": (5, 1, 5),
    "Other": (1, 1, 0),
}

# Table 9: F1 of in-between words, plus tags, plus cluster IDs.
TABLE_9 = {
    "Cause-Effect": (83.39, 80.19, 81.55),
    "Component-Whole": (52.5, 56.07, 55.06),
    "Content-Container": (73.79, 73.27, 75.19),
    "Entity-Destination": (77.98, 80.06, 81.49),
    "Entity-Origin": (68.56, 67.21, 67.33),
    "Instrument-Agency": (54.29, 56.43, 55.63),
    "Member-Collection": (73.22, 75.3, 75.5),
    "Message-Topic": (39.59, 47.06, 49.45),
    "Product-Producer": (46.88, 53.77, 53.46),
    "Other": (27.69, 30.08, 30.63),
    "Macro-average": (63.35, 65.48, 66.07),
}

# Table 10: the same three systems.
TABLE_10 = {
    "Precision": (67.03, 66.28, 66.59),
    "Recall": (62.1, 66.12, 66.54),
}

# Tables 5, 6 and 8: the relation, and the cluster of the Berkeley Parser's grammar that the paper lists for it.
CLUSTER_TABLES = {5: ("Cause-Effect", "VBN-12"), 6: ("Content-Container", "VBD-5"), 8: ("Message-Topic", "VBZ-11")}
