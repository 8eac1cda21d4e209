expect "plain text stays as it is" 'milk' "$(csv_field 'milk')"
expect "a comma is quoted" '"milk, eggs"' "$(csv_field 'milk, eggs')"
