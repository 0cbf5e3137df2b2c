// Decides what a query finds, and in what order. Korean needs no dictionary for that:
// a term is looked for inside words, in every common spelling, with or without its particle.
"use strict";

/** @typedef {"chapter" | "problem" | "term" | "doc" | "setting" | "idle" | "code"} Kind */
/** @typedef {{ kind: Kind, title: string, where: string, path: string, text: string, names?: string[] }} Entry */
/** @typedef {{ entries: Entry[], spellings: string[][] }} Index */
/** @typedef {{ entry: Entry, found: RegExp, phrase: RegExp }} Hit with what to mark in it, and what to show first */

/* exported ranking */
const ranking = (() => {
  const weights = { chapter: 1, problem: 0.8, term: 0.6, doc: 0.5, setting: 0.45, code: 0.2, idle: 0.15 };

  /** What is named by the query comes before anything that only has its words, in this order. */
  const tiers = { chapter: 5000, setting: 4000, problem: 3000, term: 2000, idle: 1500, code: 1000, doc: 0 };

  const particle = /(?<=[가-힣]{2}|[a-z])(?:에서는|에서|으로|이란|에게|까지|부터|[은는이가을를의에와과도로란들])$/;

  /** @param {string} text */
  const escape = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

  /** A long Korean word may be written with spaces, as 하이 워터마크 is. @param {string} word */
  const literal = (word) => (word.length < 4 ? escape(word) : escape(word).replace(/(?<=[가-힣])(?=[가-힣])/g, " ?"));

  /** Latin letters and a lone syllable must begin a word: acks is not in Racks, nor 랙 in 트랙. @param {string} word */
  function beginning(word) {
    if (/^[a-z0-9]/i.test(word)) return `(?<![a-z0-9])${literal(word)}`;
    return /^[가-힣]$/.test(word) ? `(?<![가-힣])${word}` : literal(word);
  }

  /**
   * The pattern for one term of a query.
   * @param {string} term
   * @param {string[][]} spellings
   * @param {boolean} [goesOn] whether it is the rest of a word, as 성 is of 멱등성
   * @returns {string}
   */
  function pattern(term, spellings, goesOn = false) {
    // A long Korean spelling counts inside a term too, as in 컨슈머그룹. Others must be all of it.
    const known = spellings.flat().filter((word) => word === term || `${word}s` === term || (/^[가-힣]{2}/.test(word) && term.includes(word)));
    const word = known.sort((a, b) => b.length - a.length)[0];
    const stem = term.replace(particle, "");
    if (stem !== term && (!word || stem.includes(word))) return pattern(stem, spellings, goesOn);
    if (!word) return goesOn ? literal(term) : beginning(term);
    const others = spellings.filter((row) => row.includes(word)).flat().sort((a, b) => b.length - a.length);
    const either = `(?:${others.map(beginning).join("|")})`;
    if (term === `${word}s`) return either;
    const at = term.indexOf(word);
    const [before, after] = [term.slice(0, at), term.slice(at + word.length)];
    return [before && pattern(before, spellings), either, after && pattern(after, spellings, true)].filter(Boolean).join(" ?");
  }

  /** NFKC joins the loose letters that a Mac pastes. Letters still loose are a syllable being typed. @param {string} query */
  const clean = (query) => query.replace(/[ㄱ-ㅣ]/g, "").normalize("NFKC").toLowerCase().replace(/\p{Cf}/gu, "").replace(/\s+/g, " ");

  /** @param {string} query */
  const terms = (query) => clean(query).split(/[\s"'`“”‘’?,()]+|=\S*/).filter(Boolean).slice(0, 10);

  /** Zero unless the entry has every term. @param {Entry} entry @param {RegExp[]} patterns @param {RegExp} phrase */
  function score(entry, patterns, phrase) {
    // The words of advanceHighWatermark count too.
    const title = entry.kind === "code" ? `${entry.title} ${entry.title.replace(/(?<=[a-z])(?=[A-Z])/g, " ")}` : entry.title;
    let sum = 0;
    for (const term of patterns) {
      const inTitle = title.match(term)?.[0].length ?? 0;
      const inText = entry.text.match(term)?.length ?? 0;
      const inChapter = entry.kind === "chapter" && (entry.where || title).match(term);
      if (!inTitle && !inText && !inChapter) return 0;
      sum += Math.log2(1 + inText) + (inTitle ? 4 + (8 * inTitle) / title.length : 0) + (inChapter ? (entry.where ? 2 : 8) : 0);
    }
    if (patterns.length > 1) sum += (title.match(phrase) ? 8 : 0) + 3 * Math.log2(1 + (entry.text.match(phrase)?.length ?? 0));
    // A sentence that is quoted whole comes before a longer section that has more of its small words.
    if (patterns.length > 2 && entry.text.match(phrase)) sum += 4 * patterns.length;
    return sum * weights[entry.kind];
  }

  /** Whether the query is the whole name of a setting or a function. @param {Entry} entry @param {string} term */
  function isIdentifier({ kind, title }, term) {
    if (kind === "setting" || kind === "idle") return title.split(", ").includes(term);
    const name = title.slice(-term.length);
    return kind === "code" && name.toLowerCase() === term && /[a-z][A-Z._]/.test(name) && !/\w$/.test(title.slice(0, -term.length));
  }

  /** The longest of a problem's messages in a pasted line. In a message, … stands for anything. @param {Entry} problem @param {string} line */
  function messageIn({ names = [] }, line) {
    const pasted = names.filter((message) => {
      let from = 0;
      return message.toLowerCase().replace(/\.$/, "").split(" … ").every((part) => {
        const at = line.indexOf(part, from);
        from = at + part.length;
        return at >= 0;
      });
    });
    return pasted.sort((a, b) => b.length - a.length)[0];
  }

  /**
   * A chapter that owns a term is shown under its own title, and opens where it says most about it.
   * @param {Entry} chapter
   * @param {{ entry: Entry, points: number }[]} scored
   * @param {RegExp} phrase
   * @returns {Entry}
   */
  function opening(chapter, scored, phrase) {
    if (chapter.title.match(phrase)) return chapter;
    const sections = scored.filter(({ entry, points }) => entry.kind === "chapter" && entry.where === chapter.title && points > 0);
    const best = sections.sort((a, b) => b.points - a.points)[0]?.entry ?? chapter;
    return { ...chapter, path: best.path, text: best.text };
  }

  /** @param {Index} index @param {string} query @returns {Hit[]} */
  function find({ entries, spellings }, query) {
    const typed = terms(query);
    if (typed.length === 0) return [];
    const sources = typed.map((term) => pattern(term, spellings));
    const patterns = sources.map((source) => new RegExp(source, "gi"));
    const joined = sources.join("[ ._-]?");
    const phrase = new RegExp(joined, "gi");
    const whole = new RegExp(`^(?:${joined})s?$`, "i");
    const found = new RegExp(`(${sources.join("|")})`, "i");
    const line = clean(query);
    const scored = entries.map((entry) => ({ entry, points: score(entry, patterns, phrase) }));

    const hits = scored.map(({ entry, points }) => {
      const hit = { entry, found, phrase, points };
      const message = entry.kind === "problem" && messageIn(entry, line);
      if (message) {
        const words = new RegExp(`(${escape(message)})`, "i");
        // A code or a sentence says more than the exception that carries it.
        return { entry, found: words, phrase: words, points: tiers.problem + message.length };
      }
      // A name may be typed without its spaces, or in the singular or the plural.
      const isNamed = entry.names?.some((name) => [name, name.replaceAll(" ", ""), `${name}s`].some((form) => whole.test(form)));
      const isQuoted = entry.kind === "problem" && typed.length > 2 && entry.names?.some((name) => name.match(phrase));
      if (!isNamed && !isQuoted && !(typed.length === 1 && isIdentifier(entry, typed[0]))) return hit;
      return { ...hit, entry: entry.kind === "chapter" ? opening(entry, scored, phrase) : entry, points: points + tiers[entry.kind] };
    });

    const seen = new Set();
    return hits
      .filter(({ points }) => points > 0)
      .sort((a, b) => b.points - a.points)
      .filter(({ entry }) => !seen.has(entry.path) && seen.add(entry.path));
  }

  return { find, beginning };
})();
