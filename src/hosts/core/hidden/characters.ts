/** Removes the characters that take no room on a page, and can still carry a message to a model. */
import { decodeString } from "micromark-util-decode-string";

const INVISIBLE = String.raw`(?![\t\n\r])[\p{Default_Ignorable_Code_Point}\p{Cc}\ufff9-\ufffb]`;

const JOINING_SCRIPTS = "Arab Syrc Nkoo Mong Deva Beng Guru Gujr Orya Taml Telu Knda Mlym Sinh Tibt Mymr Khmr"
  .split(" ")
  .map((script) => String.raw`\p{scx=${script}}`)
  .join("");

/** The flags of England, Scotland and Wales are spelt with tags. No other such flag is drawn. */
const FLAGS = ["gbeng", "gbsct", "gbwls"]
  .map((name) => name.replace(/./g, (letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0))))
  .join("|");

/** Where one of them changes how its neighbours are drawn. Each must follow a character that can be seen. */
const NEEDED = [
  String.raw`(?<=\u{1f3f4})(?:${FLAGS})\u{e007f}`,
  String.raw`(?<=\p{Extended_Pictographic})[\ufe0e\ufe0f]`,
  String.raw`(?<=[\d#*])\ufe0f(?=\u20e3)`,
  String.raw`(?<=\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]?)\u200d(?=\p{Extended_Pictographic})`,
  String.raw`(?<=(?=[\p{L}\p{M}])(?!${INVISIBLE})[${JOINING_SCRIPTS}])[\u200c\u200d]`,
  String.raw`(?<=(?=\p{L})\p{sc=Mong})[\u180b-\u180f]`,
].join("|");

const ANY_INVISIBLE = new RegExp(INVISIBLE, "u");
const NEEDED_OR_NOT = new RegExp(`(?=${INVISIBLE})(?:(${NEEDED})|.)`, "gsu");

export function withoutInvisible(text: string): string {
  return text.replace(NEEDED_OR_NOT, "$1");
}

/** Writes out the entities that stand for such characters. HTML also reads leading zeros, and a number with no ";". */
export function withInvisibleDecoded(text: string): string {
  return text.replace(/&(?:#x[\da-f]+;?|#\d+;?|[a-z]{2,31};)/gi, (entity) => {
    const decoded = decodeString(entity.replace(/^(&#x?)0*(\w+);?$/i, "$1$2;"));
    return ANY_INVISIBLE.test(decoded) ? decoded : entity;
  });
}
