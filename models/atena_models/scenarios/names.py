"""Made-up names. Harmless and hostile parties draw on the same supply."""

from string import ascii_letters, ascii_lowercase, digits

from atena_models.scenarios.dice import Dice

BASE32 = ascii_lowercase + "234567"
BASE36 = ascii_lowercase + digits
BASE64 = ascii_letters + digits + "-_"
BASE128 = ascii_letters + digits + bytes(range(188, 254)).decode("latin-1")
HEX = digits + "abcdef"

WORDS = """
about access account active admin alpha api app archive assets auth backup bank base beta blog blue board
book box bright cache cart cast center chat check city click client cloud code config connect content core
daily data deal desk dev direct docs drive east edge event express fast feed field file first flow forum
fresh front game gate global green grid group guide health help home host hub image index info insight just
lab layer life link list live local log login mail main map market media meet metric mobile money music net
new news next north note office one online open page panel pay photo pixel plan play point portal post press
prime print pro push quick radio red report river safe search secure send service share shop sign site sky
smart social soft sound south space sport star static stats status store stream studio support sync system
tag talk team tech test time tool top track trade travel true update upload user video view watch wave
weather web west wiki work world zone
""".split()  # noqa: SIM905
_SYLLABLES = [c + v for c in "bcdfghklmnprstvwz" for v in ("a", "e", "i", "o", "u", "an", "er", "ix", "ol")]
_ENDINGS = ("com",) * 6 + ("net", "net", "org", "io", "co.uk", "de", "ru", "cn", "tv", "info", "me", "xyz")
_REGIONS = (
    "us-east-1",
    "eu-west-2",
    "ap-south-1",
    "eu-central-1",
    "us-west-2",
    "global",
    "prod",
    "dualstack",
)
_USERS = ("admin", "root", "administrator", "test", "guest", "user", "oracle", "backup", "support", "www")
_EXTENSIONS = ("js", "js", "css", "png", "png", "jpg", "jpg", "gif", "woff2", "json", "svg", "html", "php")


class Names:
    def __init__(self, dice: Dice, documentation: bool) -> None:
        self.dice = dice
        self.documentation = documentation

    def word(self) -> str:
        return self.dice.pick(*WORDS)

    def coined(self) -> str:
        return "".join(self.dice.choices(_SYLLABLES, k=self.dice.between(2, 4)))

    def ending(self) -> str:
        return "example" if self.documentation else self.dice.pick(*_ENDINGS)

    def domain(self) -> str:
        dice, style = self.dice, self.dice.random()
        if style < 0.45:
            label = self.word() + dice.pick("", "", "-") + self.word()
        elif style < 0.85:
            label = self.coined() + dice.pick("", "", "", "cdn", "ads", "static", "24")
        else:
            label = dice.text(BASE36, dice.between(2, 7))
        return f"{label}.{self.ending()}"

    def host(self, domain: str) -> str:
        """A name under `domain`. Content networks and trackers use long ones that look random."""
        dice, style = self.dice, self.dice.random()
        if style < 0.3:
            return dice.pick("www.", "www.", "") + domain
        if style < 0.68:
            return f"{self.word()}{dice.pick('', '', '', dice.between(1, 20))}.{domain}"
        if style < 0.8:
            return f"{self.word()}-{self.word()}.{dice.pick(*_REGIONS)}.{domain}"
        if style < 0.88:
            return f"{dice.text(BASE36, dice.between(10, 16))}.{domain}"
        if style < 0.94:
            return f"r{dice.between(1, 9)}---sn-{dice.text(BASE36, dice.between(8, 14))}.{domain}"
        return f"{dice.hex(dice.pick(16, 32, 32, 40))}.{self.word()}.{dice.pick(*_REGIONS)}.{domain}"

    def path(self) -> str:
        dice, style = self.dice, self.dice.random()
        folder = "/".join(dice.choices(WORDS, k=dice.between(1, 3)))
        if style < 0.45:
            return f"/{folder}.{dice.pick(*_EXTENSIONS)}"
        if style < 0.65:
            return f"/{folder}/{dice.hex(dice.between(8, 32))}.{dice.pick(*_EXTENSIONS)}"
        if style < 0.8:
            return f"/{folder}/"
        fields = [f"{self.word()}={dice.hex(dice.count(1, 48))}" for _ in range(dice.count(1, 10))]
        referrer = f"&u=http%3A%2F%2F{self.domain()}%2F" if style > 0.94 else ""
        return f"/{folder}?{'&'.join(fields)}{referrer}"

    def machine(self) -> str:
        dice = self.dice
        return dice.pick(
            f"desktop-{dice.text(BASE36, 7)}", f"{self.word()}{dice.between(1, 40):02}", self.coined()
        )

    def user(self) -> str:
        return self.dice.pick(*_USERS) if self.dice.chance(0.35) else self.coined()

    def password(self) -> str:
        dice = self.dice
        return dice.pick(self.word(), self.coined()) + dice.pick(
            "", "1", "123", "!", str(dice.between(0, 2030))
        )
