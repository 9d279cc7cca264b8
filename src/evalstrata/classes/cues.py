"""English cues for the situations that wording alone shows. Each is the default of an option."""

import re

CONDITION = (
    r"\b(?:(?!The\b|Your\b|Our\b|A\b|This\b|Each\b|Any\b|All\b)[A-Z]\w+|free|paid|annual|yearly|monthly)"
    r"(?= (?:[Pp]lan|tier|subscription|package)s?\b)"
    r"|\b(?:EU|EEA|UK|US|European Union|Europe|United States|United Kingdom|California|Canada|Australia)\b"
)
APPLIES_IF = r"(?i)\b(?:if|only|unless|customers?|residents?|users?|available|plans?|tiers?|subscriptions?|packages?)\b"
ROLE = r"(?i)\b(?:owner|admin|manager|member|guest|viewer|editor|employee|contractor)(?=(?:istrator)?s?\b)"
RESTRICTION = r"(?i)\b(?:only|can|cannot|can.t|may|must|permissions?|allowed)\b"
IDENTIFIER = (
    r"(?i)\b(?:order|invoice|account|ticket|tracking|booking|reference|serial|transaction|case|customer|receipt)"
    r" (?:number|id|code|reference)\b|\b(?:your|account.s) (?:email address|username|account URL)\b"
)
ASKS_FOR = r"(?i)\b(?:include|send|give|provide|need|quote|enter|tell|ask|require)s?\b"
GIVEN_IDENTIFIER = r"\d{4,}|\b[A-Za-z]+-?\d{2,}\b|#\s?\d+|\S+@\S+|https?://"
GRIEVANCE = (
    r"(?i)\b(?:charge|refund|cancel|fee|delet|suspend|locked|fail(?!ure)|late\b|outage|downtime|terminat|expire|price)"
)
HOSTILITY = (
    r"(?i:\b(?:ridiculous|useless|unacceptable|outrage\w*|furious|angry|scam\w*|rip.?off|thie(?:f|ves)|pathetic|garbage"
    r"|rubbish|incompeten\w+|idiot\w*|stupid|disgrace\w*|disgust\w+|worst|terrible|awful|appalling|a joke|fed up"
    r"|sick of|damn\w*|hell|crap\w*|wtf|clowns?|how dare)\b)|[!?]{3}|\b[A-Z]{3,}(?: [A-Z]{2,}){2}"
)
ENTITY = re.compile(r"(?<=[a-z,] )(?!\w+day\b)[A-Z]\w+(?: [A-Z]\w+)*")
CLAUSE_END = re.compile(
    r"(?i)[.?!;\n]+\s+|,? (?:and also|and|but|plus|also|btw|by the way),? "
    r"(?=(?:i|can|could|how|what|when|where|why|who|is|are|do|does|will|please|my|while)\b)"
)
OTHER_PRODUCTS = (
    *("a car insurance claim", "a delayed flight", "a mortgage rate", "a washing machine that leaks"),
    *("a repeat prescription", "a gym membership", "a concert ticket", "a broadband router", "a passport renewal"),
    *("a hotel booking", "a printer driver", "a video game console", "a parking fine", "an electricity meter"),
    *("a pizza delivery", "a pension transfer", "a train season ticket", "a lawn mower", "a dental appointment"),
    *("a student loan", "a rental car", "a smart watch battery", "a boiler service", "a pet vaccination"),
)
