"""A palace that a team shares on PostgreSQL. Nothing here is loaded without a `team` setting."""
