// Making elements. A string only ever becomes a text node, so nothing is read as markup.

const byId = (id) => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const badge = (rank) => element("i", { className: "rank" }, rank);

// A row of buttons, of which one is pressed. Returns a function that presses one by its number.
function choices(holder, options, choose) {
  const buttons = options.map(({ title, label }, index) =>
    element("button", { title, onclick: () => press(index) }, ...label),
  );
  function press(index) {
    if (!buttons[index]) return;
    buttons.forEach((button, at) => (button.ariaPressed = at === index));
    choose(index);
  }
  holder.replaceChildren(...buttons);
  return press;
}

function openSheet(heading, details) {
  byId("heading").textContent = heading;
  const section = ([title, text]) =>
    element("section", {}, element("h3", {}, title), element("pre", {}, text));
  const [first, ...rest] = details.map(section);
  byId("details").replaceChildren(first, element("div", {}, ...rest));
  byId("sheet").showModal();
  // Every prompt begins with the same rules, and ends with its question.
  first.lastChild.scrollTop = first.lastChild.scrollHeight;
}

