expect "a quote is doubled" '"a 6"" nail"' "$(csv_field 'a 6" nail')"
