-- Stands in for your own model of one row a customer.
select * from read_csv('{{ env_var("CUSTOMERS", "../customers.csv") }}')
