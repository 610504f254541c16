"""The stems that tell a rule from a request, counted in public instruction files and prompt histories.

A stem is listed if its share of one kind of text is at least 2.5 times its share of the other, and several people
use it: five for a rule's stem, ten for a request's. docs/figures.md describes the texts. A few that only show
that a sentence was typed, such as "please" and "we", are left out, because typed rules have them too.
"""

import re

from stilltrue.language import words

_OF_RULES = frozenset(
    (
        "absolut abstract accept across act action ad affect after against alias alway ambigu append appropri approv "
        "array artifact ask assert assign assum assumpt async attribut authent author automat avoid await bash batch "
        "befor behavior behind belong beyond block bound boundari break bridg broad bullet bundl busi bypass callback "
        "camelcas canon capabl catch caus chain char claim clarifi clariti class clear code comment compat complex "
        "compon composit concern concis condit confirm consist constant constraint contract convent coverag credenti "
        "criteria cross dash dead decis declar default defer definit dep depend destruct direct dispatch docstr "
        "document drift driven durabl dure earli edit emoji enforc entri enum environ eslint establish everi evid "
        "except exist explan explicit expos extend extens extract face fallback fast favor feat featur filler fit "
        "fixtur flag focus follow format formatt framework frequent function gate genuin global grace green grep "
        "guard guidelin hand handl happi hardcod heavi helper hidden histori hoc human ident immedi immut impact "
        "imper import includ indent independ inherit inject inlin input intent interact interfac interpret introduc "
        "invent isol iter jest justif keep known label languag larg lesson leverag linter logic maintain major match "
        "meaning measur mechan memori method minim mix mock modern multipl must mutat name narrow nativ never no non "
        "null obvious onli oper or organiz otherwis outsid over own parallel paramet pars path pattern payload per "
        "perform period persist placehold practic prais pre prefer prefix prematur present preserv prevent primari "
        "priorit produc prop prose protect protocol prove prs pure queue rather raw read readabl reader real refactor "
        "referenc regress relev repeat reproduc request requir respons retri retriev rout rule runtim safe safeti "
        "schema scope secret secur self semant senior sensit sentenc shape share shell ship short shortcut signatur "
        "signific silent skip small snippet sourc spare special specif specul split stabl standard state statement "
        "stop strict string structur sub substitut succeed suffix suit suppress surfac swallow symbol synchron "
        "tailwind tdd testabl thorough thread topic touch trail transit treat trivial truli truth type typescript "
        "unclear unit unless unnecessari unrel unus use valid variabl verb verif verifi via vitest when whenev "
        "without wrapper write written zod"
    ).split()
)
_OF_REQUESTS = frozenset(
    (
        "abl about accord account address adjust again ahead also am attach audit backup bar becaus been better bit "
        "bottom box but button can cannot cd com come compar continu convert dashboard day did disabl doe doesn "
        "doesnt down download email en enabl extra far feel few figur fill folder font get give given go good got "
        "great had have help here hold home how howev http https icon id im imag increas instanc invalid io isn it "
        "just kill kind know land last latest left let like line ll localhost logo look lot made mayb md me meant "
        "might mobil more much my myself now ok okay onboard opt origin page paste png pretti probabl proceed put py "
        "ran realli refresh rest rid right row said screen screenshot sdk second see seem select send sens set sh "
        "show sinc size so some sorri sort src stage still stuff sure svg take talk text then there these think this "
        "those though tmux too total tri ts two undo upload us usernam ve veri video view want was way weird well "
        "were whatev which width will would wrong www yes yml"
    ).split()
)


def balance(folded: str) -> int:
    """Returns how many more of a sentence's stems belong to rules than to requests."""
    stems = set(map(words.stem, re.findall("[a-z]{2,}", folded.replace("`name`", " "))))
    return len(stems & _OF_RULES) - len(stems & _OF_REQUESTS)
