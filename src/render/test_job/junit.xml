<?xml version="1.0" encoding="utf-8"?>
<testsuites name="verdiff">
{%- for file, tests in suites %}
  {%- set elements = tests | map(attribute="element") | list %}
  <testsuite name="{{ file | text }}" tests="{{ tests | length }}"
    failures="{{ elements | select('eq', 'failure') | list | length }}"
    errors="{{ elements | select('eq', 'error') | list | length }}"
    skipped="{{ elements | select('eq', 'skipped') | list | length }}"
    time="{{ '%.3f' | format(tests | map(attribute='seconds') | sum) }}">
  {%- for test in tests %}
    <testcase classname="{{ file | text }}" file="{{ file | text }}" name="{{ test.name | text }}" time="{{ '%.3f' | format(test.seconds) }}">
    {%- if test.element %}
      <{{ test.element }} message="{{ test.summary | text }}">{{ test.message | text }}</{{ test.element }}>
    {%- endif %}
    </testcase>
  {%- endfor %}
  </testsuite>
{%- endfor %}
</testsuites>
