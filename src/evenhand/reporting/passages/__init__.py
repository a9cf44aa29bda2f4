"""The manuscript's computed sentences and tables. Each function is offered under its own name."""
