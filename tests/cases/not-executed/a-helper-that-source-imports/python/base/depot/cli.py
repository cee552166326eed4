from tests import helpers
