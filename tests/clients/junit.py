"""Reads a JUnit file with another XML parser, checks its counts, and prints each test's name and result."""

import sys
from xml.etree import ElementTree

for suite in ElementTree.parse(sys.argv[1]).getroot():
    for count, element in {"tests": "testcase", "failures": "*/failure", "errors": "*/error"}.items():
        assert int(suite.attrib[count]) == len(suite.findall(element)), count
    for test in suite:
        print(test.attrib["name"], test[0].tag if len(test) else "passed")
