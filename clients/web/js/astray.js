// For the page at a mistyped path. The link's fragment may be good, so its links carry that on.

for (const link of document.querySelectorAll("a")) link.hash = location.hash;
