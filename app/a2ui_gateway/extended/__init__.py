"""The code behind the extended catalog's templates."""
