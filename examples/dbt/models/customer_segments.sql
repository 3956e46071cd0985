-- build.sh sets SEGMENT_SQL to the output of `auditor sql`. dbt does not read a variable's value as
-- a template, so braces in a level stay text. Without it the test for blanks fails.
select
    customer_id,
    {{ env_var("SEGMENT_SQL", "null") }} as segment
from {{ ref("customers") }}
