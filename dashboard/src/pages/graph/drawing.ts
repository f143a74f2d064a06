import cytoscape, { type Core, type ElementDefinition, type EventObjectNode } from 'cytoscape';
import { drawingStyle } from './drawing-style';

const margin = 36;
const fittedZoomMax = 1.15;

/** Cytoscape adds a style element, which the policy forbids, unless it finds one with this id. */
function forestallStyleElement(): void {
  const id = '__________cytoscape_stylesheet';
  if (!document.getElementById(id))
    document.head.append(Object.assign(document.createElement('meta'), { id }));
}

/** The graph's canvas. It keeps all in view until the user moves or zooms it. */
export class Drawing {
  readonly #cy: Core;
  readonly #resizing: ResizeObserver;
  #staysFitted = true;

  /** `onTap` gets the id of a box, or nothing for the background. */
  constructor(container: HTMLElement, onTap: (id?: string) => void) {
    forestallStyleElement();
    const cy = cytoscape({
      container,
      style: drawingStyle(),
      minZoom: 0.15,
      maxZoom: 2.5,
      autoungrabify: true,
      autounselectify: true,
      boxSelectionEnabled: false,
    });
    cy.on('tap', 'node', ({ target }: EventObjectNode) => onTap(target.id()));
    cy.on('tap', ({ target }) => target === cy && onTap());
    cy.on('mouseover mouseout', 'node', ({ type, target }: EventObjectNode) => {
      const isOver = type === 'mouseover';
      target.toggleClass('hovered', isOver);
      container.style.cursor = isOver ? 'pointer' : '';
      container.title = isOver ? String(target.data('label')) : '';
    });
    cy.on('dragpan scrollzoom pinchzoom', () => (this.#staysFitted = false));
    this.#cy = cy;
    this.#resizing = new ResizeObserver(() => {
      cy.resize();
      if (this.#staysFitted) this.fit();
    });
    this.#resizing.observe(container);
  }

  /** Changes the elements in place, so that a new health makes nothing else flicker. */
  show(elements: ElementDefinition[]): void {
    const cy = this.#cy;
    const wanted = new Set(elements.map(({ data }) => data.id));
    cy.batch(() => {
      cy.elements()
        .filter((element) => !wanted.has(element.id()))
        .remove();
      for (const definition of elements) {
        const element = cy.getElementById(definition.data.id ?? '');
        if (element.empty()) {
          cy.add(definition);
          continue;
        }
        element.data(definition.data).classes(definition.classes ?? []);
        if (definition.position) element.position(definition.position);
      }
    });
    if (this.#staysFitted) this.fit();
  }

  restyle(): void {
    this.#cy.style(drawingStyle());
  }

  fit(): void {
    this.#staysFitted = true;
    this.#cy.fit(undefined, margin);
    if (this.#cy.zoom() > fittedZoomMax) this.#cy.zoom(fittedZoomMax).center();
  }

  zoomBy(factor: number): void {
    const cy = this.#cy;
    this.#staysFitted = false;
    cy.zoom({
      level: cy.zoom() * factor,
      renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 },
    });
  }

  destroy(): void {
    this.#resizing.disconnect();
    this.#cy.destroy();
  }
}
