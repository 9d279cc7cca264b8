{% call evalstrata.stratum() %}
    turn_count > 10
{% endcall %}
