
/** Lets the reader compare a method with any other on the opposite side. It needs a server. */
class Pairing {
  /** @param {() => Both<string>[]} pairs those in force @param {(pairs: Both<string>[]) => void} change */
  constructor(pairs, change) {
    this.pairs = pairs;
    this.change = change;
  }

  /** @param {Overview} report @param {MethodRow} method */
  show(report, method) {
    const own = method.titles[0] ? 0 : 1;
    const others = (report.methods ?? []).filter((m) => m !== method && m.titles[1 - own]);
    const titles = others.sort((a, b) => Number(Boolean(a.titles[own])) - Number(Boolean(b.titles[own]))).map((m) => m.titles[1 - own]);
    const rest = this.pairs().filter((pair) => pair[own] !== method.titles[own]);
    byId("unpair").hidden = rest.length === this.pairs().length;
    byId("pairing").hidden = !method.titles[own] || (titles.length === 0 && byId("unpair").hidden === true);
    byId("pairing-label").textContent = own === 0 ? "Compare with the new side's" : "Compare with the base's";
    byId("unpair").onclick = () => this.change(rest);

    const input = inputById("partner");
    input.value = "";
    input.onfocus = input.oninput = () => {
      const wanted = input.value.toLowerCase();
      const partner = titles.find((title) => title.toLowerCase() === wanted);
      if (!partner) {
        const offered = titles.filter((title) => title.toLowerCase().includes(wanted)).slice(0, MethodTable.mostRows);
        byId("partners").replaceChildren(...offered.map((title) => new Option(title)));
        return;
      }
      /** @type {Both<string>} */
      const pair = own === 0 ? [method.titles[0], partner] : [partner, method.titles[1]];
      this.change([...rest.filter((other) => other[1 - own] !== partner), pair]);
    };
  }
}
