// The book's root has no language. It leads to the last one read, or to the browser's.
"use strict";

{
  const wanted = localStorage.getItem("glass-language") ?? navigator.language;
  location.replace(/^ko\b/i.test(wanted) ? "ko/index.html" : "en/index.html");
}
