{% call evalstrata.stratum() %}
    second_intent != intent
{% endcall %}
