import sys

sys.path.append("/opt/printer")

import depot.labels
