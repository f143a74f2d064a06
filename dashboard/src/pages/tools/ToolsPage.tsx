import { useRoute } from '../../shell/route';
import { PageHeader, Tabs } from '../../ui/layout';
import { Prompts } from './Prompts';
import { Resources } from './Resources';
import { Tools } from './Tools';

export function ToolsPage() {
  const { part } = useRoute();
  return (
    <div class="page">
      <PageHeader title="Tools" summary="What your servers offer, as your clients see it">
        <Tabs
          page="tools"
          current={part}
          titles={{ '': 'Tools', resources: 'Resources', prompts: 'Prompts' }}
        />
      </PageHeader>
      {part === 'resources' ? <Resources /> : part === 'prompts' ? <Prompts /> : <Tools />}
    </div>
  );
}
