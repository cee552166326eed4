def page():
    import jinja2

    return jinja2.Template("")
