from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("depot", "0001_initial")]
    operations = [
        migrations.AlterField("item", "name", models.CharField(max_length=40, help_text="As on the label")),
    ]
