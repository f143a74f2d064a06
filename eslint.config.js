import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

const markupSinks = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'dangerouslySetInnerHTML'];

export default defineConfig([
  globalIgnores(['build/']),
  js.configs.recommended,
  { files: ['**/*.js'], languageOptions: { globals: globals.nodeBuiltin } },
  // These tests hand functions to the page.
  { files: ['tests/browser/**'], languageOptions: { globals: globals.browser } },
  {
    files: ['dashboard/src/**/*.{ts,tsx}'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      'max-lines': ['error', 250],
      'no-restricted-syntax': [
        'error',
        {
          selector: `:matches(Identifier, JSXIdentifier)[name=/^(${markupSinks.join('|')})$/]`,
          message: 'Text from servers and users must stay text.',
        },
      ],
    },
  },
]);
