type Child = Node | string | false | undefined;

/** An element. Strings become text, so nothing here is ever parsed as HTML. */
export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

/** A constructed sheet needs no exception in the page's content security policy. */
export function styledShadow(host: HTMLElement, css: string): ShadowRoot {
  const root = host.attachShadow({ mode: 'open' });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  root.adoptedStyleSheets = [sheet];
  return root;
}

const ICONS = {
  chat: 'M4 5h16v11H9l-5 4z',
  close: 'M6 6l12 12M18 6L6 18',
  attach:
    'M19 11l-7.5 7.5a4.5 4.5 0 01-6.4-6.4L13 4.200a3 3 0 014.300 4.300l-7.800 7.700a1.500 1.500 0 01-2.100-2.100L14.500 7',
  send: 'M12 19V5M6 11l6-6 6 6',
  stop: 'M7 7h10v10H7z',
  up: 'M3 11h3v9H3zM9 11l4-8c2 0 3 1.500 2.500 3.500L15 9h4a2 2 0 012 2.400l-1.400 7A2 2 0 0117.600 20H9z',
  down: 'M3 13h3V4H3zM9 13l4 8c2 0 3-1.500 2.500-3.500L15 15h4a2 2 0 002-2.400l-1.400-7A2 2 0 0017.600 4H9z',
};

export function iconButton(icon: keyof typeof ICONS, label: string, properties: Partial<HTMLButtonElement>) {
  const svg = document.createElementNS('http://www.w3.org/2000/svg', 'svg');
  const path = document.createElementNS(svg.namespaceURI, 'path');
  path.setAttribute('d', ICONS[icon]);
  svg.setAttribute('viewBox', '0 0 24 24');
  svg.ariaHidden = 'true';
  svg.append(path);
  return el(
    'button',
    { type: 'button', className: `icon ${icon}`, ariaLabel: label, title: label, ...properties },
    svg,
  );
}
