"""What each rule runs: a module for each, whose `run` takes the study and the rule's wildcards."""
