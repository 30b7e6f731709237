import fc from "fast-check";
import { expect, test } from "vitest";
import { visibleLine, visibleText } from "../../src/hosts/core/visible-text.ts";
import { slowTest } from "../support/full.ts";

const tags = (text: string) =>
  text.replace(/./g, (each) => String.fromCodePoint(0xe0000 + each.charCodeAt(0)));
const LEFT_OPEN = "[The rest is left out: it follows HTML that is never closed.]";
const TOO_LONG = "[The rest is left out: it is too long, or has too much markup.]";

const HIDDEN: [markdown: string, shown: string][] = [
  ["a<!-- HIDDEN\r\nHIDDEN -->b", "ab"],
  ["a\n\n<!-- HIDDEN\n\n```\nHIDDEN\n```\n-->\nb", "a\n\n\nb"],
  ['a <?HIDDEN?> <!HIDDEN x> <![CDATA[ HIDDEN ]]> <b title=">HIDDEN">b</b>', "a    <b>b</b>"],
  ["<div></ HIDDEN><!-HIDDEN><p/HIDDEN>a</p HIDDEN></div>", "<div><p>a</p></div>"],
  ["> <div\n> title=HIDDEN>a</div>", "> <div>a</div>"],
  ["> a <b\n> title=HIDDEN>b</b>", "> a <b>b</b>"],
  ["<div><!--\n\nHIDDEN --> `HIDDEN`\n\n<!-- HIDDEN -->a</div>", "<div>a</div>"],
  ["a\n\n[//]: # (HIDDEN)\n\n> [HIDDEN]: <HIDDEN>\n> 'HIDDEN\n> HIDDEN'", "a\n\n\n\n>"],
  ['[a][HIDDEN] [b]\n\n[hidden]: /a "HIDDEN"\n[b]: </b c>\n[b]: HIDDEN', "[a](/a) [b](</b c>)"],
  ['[a](/a "HIDDEN") ![HIDDEN](/b (HIDDEN)) [](HIDDEN)', "[a](/a) ![](/b)"],
  ["[![HIDDEN]](/a)\n\n[HIDDEN]: /b", "[![](/b)](/a)"],
  ["<a id=HIDDEN HREF='/a' href=HIDDEN>a</a><img src=/b alt=HIDDEN>", '<a href="/a">a</a><img src="/b">'],
  ['a<img src="HIDDEN and so on">', "a<img>"],
  ["a<svg><svg></svg>HIDDEN</svg><svg/>b<ruby><rp>HIDDEN</rp></ruby>", "ab<ruby></ruby>"],
  ["a <script>HIDDEN</script> <template>\n\n`HIDDEN`\n\n</template> b", "a   b"],
  ["a\n<search>![HIDDEN](/b)", "a\n![](/b)"],
  ["a <video>HIDDEN\n\nb", "a \n\nb"],
  ["a <HIDDEN-and-far-too-long-for-a-type> b", "a  b"],
  ["```js HIDDEN\na\n```\n~~~HIDDEN_and_too_long_for_one\nb\n~~~", "```js\na\n```\n~~~\nb\n~~~"],
  ["| a |\n| - |\n| b | HIDDEN |", "| a |\n| - |\n| b"],
  ["a|b|c\n-|-|-\n`|<!-- HIDDEN -->|`", "a|b|c\n-|-|-\n`||`"],
  ["a[^HIDDEN]\n\n[^HIDDEN]: b\n\n[^c]: HIDDEN[^c]\n\n    HIDDEN", "a[^1]\n\n[^1]: b"],
  ["a ![b[^c]](/d)\n\n[^c]: HIDDEN", "a ![](/d)"],
  ["\\`<!-- HIDDEN -->`", "\\``"],
  ["http://a.example/`<!-- HIDDEN -->`", "http://a.example/``"],
  ["<div>\n`<!-- HIDDEN -->`\n</div>", "<div>\n``\n</div>"],
  ["a\u200b`\u200b``<!-- HIDDEN -->```", "a``````"],
  ["a <!<!-- -->-- HIDDEN --> <!\u200b-- HIDDEN --> b", "a   b"],
  ["a\n\n[b]<!-- -->: # (HIDDEN)", "a"],
  [`a${tags("HIDDEN")}\u202e\u2066\u00ad\ufeff\u3164\x1b\`b\u200b\``, "a`b`"],
  ["a\ufe00\u{e0100}\ufe0f\u200d\u200c 😀\ufe0f\ufe0f\ufe01 ی\u200c\u200c\u200d", "a 😀\ufe0f ی\u200c"],
  [`🏴${tags("hidden\x7f")}`, "🏴"],
  ["a&#xE0048;&#8203;&ZeroWidthSpace;&#x20&#8203;0b;[b](/c&shy;)", "a[b](/c)"],
  ["<p>a&#x00000E0048&#000008203;&lrm;</p>", "<p>a</p>"],
];

test.each([
  ...HIDDEN,
  ["a\n\n<!-- HIDDEN\n\nHIDDEN", "a"],
  ['a\n\n<div title="\n\nHIDDEN', `a\n\n${LEFT_OPEN}`],
  ["a <template>![</template>](/b) HIDDEN", `a\n\n${LEFT_OPEN}`],
  ["a <noscript>\n\nHIDDEN", `a\n\n${LEFT_OPEN}`],
  [`a ${"`".repeat(81)}<!-- HIDDEN -->${"`".repeat(81)}`, `a ${"\\`".repeat(162)}`],
])("%j loses what is hidden", (markdown, shown) => {
  expect(visibleText(markdown).trimEnd()).toBe(shown);
});

const SHOWN = [
  "`<!-- a -->` and ``[a](b 'c') ` &#8203;``",
  "```html\n<!-- a -->\n<script src=x></script>\n[a]: b\n```",
  "- a\n\n  > ~~~\n  > <!-- b -->\n  > ~~~",
  "a\n\n    <!-- b -->\n\t[c]: d",
  "```suggestion\n<a b=c>\n```\n\n````suggestion:-1+2\n```js x\n````",
  "Array<string>, Map<string, number>, a < b > c, cp <from> <to>",
  "<details>\n<summary>a</summary>\n\nb\n\n</details>",
  "- [ ] a[0][1] *b* [c](/d) <https://e.example> \\<!-- f --> &lt;!-- &amp; &nbsp;",
  "| a | b |\n| - | - |\n| `<!-- c \\| -->` | d |",
  "a[^1]\n\n[^1]: b[^2]\n\n[^2]: c",
  "a <!-- that is never closed is shown, within a paragraph",
  `👩🏽‍💻 ❤️‍🔥 1️⃣ 🏴${tags("gbsct\x7f")} می\u200cخواهم क्\u200dष`,
];

test.each(SHOWN)("%j stays as it is", (markdown) => {
  expect(visibleText(markdown)).toBe(markdown);
});

test("GitHub shows a script's tags as text, and GitLab drops what follows", () => {
  expect(visibleText("Add a <script> tag.", "github")).toBe("Add a <script> tag.");
  expect(visibleText("Add a <script> tag.", "gitlab")).toBe(`Add a\n\n${LEFT_OPEN}`);
});

test("tags of no known name have room for a few words", () => {
  const words = Array.from({ length: 30 }, (_, n) => `<word${n + 10}>`);
  expect(visibleText(words.join(""))).toBe(words.slice(0, 10).join(""));
});

test("a title loses only its invisible characters", () => {
  expect(visibleLine(`Fix <!-- a -->\u200b${tags("HIDDEN")} &#8203; ❤️`)).toBe("Fix <!-- a --> &#8203; ❤️");
});

test("markup that is rebuilt again and again is refused", () => {
  expect(visibleText(`a ${"<".repeat(9)}${"!-- HIDDEN -->".repeat(9)}`)).toMatch(/^\[The text is left out/);
});

test("a cut is said, and shows nothing that the whole text hides", () => {
  const filler = "word ".repeat(14_000);
  expect(visibleText(`a <!-- HIDDEN ${filler} -->`)).toBe(`a\n\n${TOO_LONG}`);
  expect(visibleText(`![HIDDEN][a]\n\n\`\`\`\n${filler}\n\`\`\`\n[a]: /b`)).toMatch(
    /^!\[\]\(\)\n\n```\nword .*d\n\n\[The rest/,
  );
});

test("in quotes and lists, in any order, nothing hidden gets through and no code changes", () => {
  const nest = (text: string, marks: string[]) =>
    marks.reduce(
      (inner, mark) => mark + inner.replaceAll("\n", `\n${mark === "> " ? mark : " ".repeat(mark.length)}`),
      text,
    );
  const marks = fc.array(fc.constantFrom("> ", "- ", "1. "), { maxLength: 3 });
  const part = fc.tuple(fc.constantFrom(...HIDDEN.map(([markdown]) => markdown.replace("\r", ""))), marks);
  fc.assert(
    fc.property(
      fc.array(part, { minLength: 1, maxLength: 3 }),
      fc.constantFrom(...SHOWN.slice(0, 3)),
      marks,
      (parts, code, around) => {
        const kept = nest(code, around);
        const shown = visibleText([kept, ...parts.map((each) => nest(...each))].join("\n\n***\n\n"));
        expect(shown).not.toContain("HIDDEN");
        expect(shown.slice(0, kept.length)).toBe(kept);
      },
    ),
    { seed: 1, numRuns: 100 },
  );
});

const secondsFor = (text: string) => {
  const before = process.cpuUsage();
  expect(visibleText(text)).toMatch(/left out.*\]$/);
  return process.cpuUsage(before).user / 1e6;
};
const megabyteOf = (unit: string) => unit.repeat(1_000_000 / unit.length);

test.each([">", "- ", "] ", "a<? ", "www.a_"])("a megabyte of %j is cut at once", (unit) => {
  expect(secondsFor(megabyteOf(unit))).toBeLessThan(2);
});

slowTest.each([
  "]\n",
  "![a](b)\n",
  "![\n",
  "a<?\n",
  "\\``\n",
  "a\n=\n",
  "> a\n\n",
  "> a\nb\n",
  "[a]: b\n",
  "[^a]: b[^a]\n",
  "|a|\n|-|\n",
  "<a> ",
  "a <svg></svg>",
  "&#8203; ",
  "<div><!--\n\n<p>-->\n\n",
  "[ ",
  "`a` ",
])("a megabyte of %j takes a bounded time", (unit) => {
  expect(secondsFor(megabyteOf(unit))).toBeLessThan(3);
});
