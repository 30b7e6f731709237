// Just enough of GraphQL to answer a query with the fields that it names, and to refuse one that names others.

/** A field of `root` or below it is a value, or a function of its arguments. A fragment needs a `__typename`. */
export function execute(query, variables, root) {
  const { selections, fragments } = parse(query, variables);
  const select = (value, wanted) => {
    if (value === null || !wanted) return value;
    if (Array.isArray(value)) return value.map((each) => select(each, wanted));
    const answer = {};
    for (const each of wanted) {
      const { name, args, on, fields } = fragments[each.spread] ?? each;
      if (on) Object.assign(answer, on === value.__typename ? select(value, fields) : {});
      else if (!(name in value)) throw new Error(`Field '${name}' doesn't exist`);
      else answer[name] = select(typeof value[name] === "function" ? value[name](args) : value[name], fields);
    }
    return answer;
  };
  try {
    return { data: select(root, selections) };
  } catch ({ message }) {
    return { errors: [{ message }] };
  }
}

function parse(query, variables) {
  const tokens = query.match(/\.{3}|\$?\w+|[{}()[\]:]/g);
  const take = (token) => tokens[0] === token && tokens.shift();
  const until = (end, read) => {
    const items = [];
    while (!take(end)) items.push(read());
    return items;
  };
  const value = () => {
    const token = tokens.shift();
    if (token === "[") return until("]", value);
    if (token.startsWith("$")) return variables[token.slice(1)];
    return /^(?:\d+|true|false)$/.test(token) ? JSON.parse(token) : token;
  };
  const block = () => (take("{") ? until("}", selection) : undefined);
  const fragment = () => ({ on: tokens.shift(), fields: block() });
  const selection = () => {
    if (take("...")) return take("on") ? fragment() : { spread: tokens.shift() };
    const name = tokens.shift();
    const args = take("(") ? until(")", () => [tokens.splice(0, 2)[0], value()]) : [];
    return { name, args: Object.fromEntries(args), fields: block() };
  };
  tokens.splice(0, tokens.indexOf("{"));
  const selections = block();
  const fragments = {};
  while (take("fragment")) fragments[tokens.splice(0, 2)[0]] = fragment();
  return { selections, fragments };
}

/** One page of a list, of at most 100 as on GitLab. `show` is called only for those in the page. */
export function connection(items, { first = 100, after } = {}, show = (item) => item) {
  const start = after ? JSON.parse(atob(after)).offset : 0;
  const end = start + Math.min(first, 100);
  return {
    count: items.length,
    nodes: () => items.slice(start, end).map((item) => show(item)),
    pageInfo: { hasNextPage: end < items.length, endCursor: btoa(JSON.stringify({ offset: end })) },
  };
}
