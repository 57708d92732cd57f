"""Many runs of one problem, in groups: planning, running, saving and summing them up."""
