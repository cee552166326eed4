revision = "second"
down_revision = None


def upgrade():
    pass
