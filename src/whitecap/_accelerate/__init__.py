"""Points unchanged code at whitecap: `accelerate`, and what `whitecap run` sets up before a script starts."""
