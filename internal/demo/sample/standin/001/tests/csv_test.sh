expect "plain text stays as it is" 'milk' "$(csv_field 'milk')"
expect "a comma is quoted" '"milk, eggs"' "$(csv_field 'milk, eggs')"
expect "a quote is doubled" '"a 6"" nail"' "$(csv_field 'a 6" nail')"
