"""Common words by which languages other than English are recognised."""

# The languages in Latin letters that pyspellchecker has a dictionary for.
COMMON_WORDS = {
    "de": "der das und nicht immer nie niemals bitte mit auf vor nach ein eine keine ist den dem statt zu",
    "es": "el los las que siempre nunca con para por antes una del en de la",
    "fr": "le les des pas toujours jamais avec pour avant une dans est en de la et",
    "it": "il gli che sempre mai non con prima una della di la",
    "nl": "het een niet altijd nooit voor van geen de en",
    "pt": "os que sempre nunca com para antes uma em de",
}
