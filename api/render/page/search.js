// Gives each searchable table a search box, and a menu for each of its "facet" columns.

// Laying out thousands of rows takes seconds, so they appear as the reader scrolls.
const ROWS_AT_A_TIME = 200;

// Strings among the children become text, never markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function rowsOf(section) {
  return Array.from(section.querySelectorAll("tbody tr"), (row) => ({
    row,
    cells: Array.from(row.cells, (cell) => cell.textContent),
  }));
}

function facetOf(heading, rows) {
  const column = heading.cellIndex;
  const values = [...new Set(rows.map(({ cells }) => cells[column]))].sort();
  const menu = element(
    "select",
    { ariaLabel: heading.textContent },
    new Option(`${heading.textContent}: all`, ""),
    ...values.map((value) => new Option(value, value)),
  );
  return { menu, admits: (cells) => !menu.value || cells[column] === menu.value };
}

function makeSearchable(section) {
  const rows = rowsOf(section);
  const facets = Array.from(section.querySelectorAll("th.facet"), (th) => facetOf(th, rows));
  const box = element("input", { type: "search", placeholder: "Search", ariaLabel: "Search" });
  const count = element("output");
  const scroller = section.querySelector(".table");
  let matches = [];
  let shown = 0;

  function showMore() {
    for (const { row } of matches.slice(shown, shown + ROWS_AT_A_TIME)) row.hidden = false;
    shown += ROWS_AT_A_TIME;
  }

  function filter() {
    const words = box.value.toLowerCase().split(/\s+/);
    matches = rows.filter(({ cells }) => {
      const text = cells.join(" ").toLowerCase();
      return words.every((word) => text.includes(word)) && facets.every((f) => f.admits(cells));
    });
    count.value = `${matches.length} of ${rows.length}`;
    for (const { row } of rows) row.hidden = true;
    shown = 0;
    showMore();
    scroller.scrollTop = 0;
  }

  scroller.onscroll = () => {
    if (scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight) showMore();
  };
  const menus = facets.map(({ menu }) => menu);
  const controls = element("div", { className: "controls", oninput: filter }, box, ...menus, count);
  scroller.before(controls);
  filter();
}

document.querySelectorAll(".searchable").forEach(makeSearchable);
