<?xml version="1.0" encoding="utf-8"?>
{%- set rate = '%.4f' | format(covered / valid if valid else 0) %}
<coverage version="verdiff" timestamp="0" lines-valid="{{ valid }}" lines-covered="{{ covered }}" line-rate="{{ rate }}"
  branches-valid="0" branches-covered="0" branch-rate="0" complexity="0">
  <sources>
    <source>.</source>
  </sources>
  <packages>
    <package name="." line-rate="{{ rate }}" branch-rate="0" complexity="0">
      <classes>
      {%- for file in files %}
        <class name="{{ file.path | text }}" filename="{{ file.path | text }}"
          line-rate="{{ '%.4f' | format(file.covered / (file.lines | length)) }}" branch-rate="0" complexity="0">
          <methods/>
          <lines>
          {%- for number, hits in file.lines %}
            <line number="{{ number }}" hits="{{ hits }}"/>
          {%- endfor %}
          </lines>
        </class>
      {%- endfor %}
      </classes>
    </package>
  </packages>
</coverage>
