from alembic import context

from depot.models import Base

context.configure(connection=context.config.attributes.get("connection"), target_metadata=Base.metadata)
context.run_migrations()
